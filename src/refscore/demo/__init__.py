"""The Gradio page that every metric's demo is shown on."""
