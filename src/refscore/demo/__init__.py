"""The Gradio demos: one shared page, and a file for each metric that says what goes on it."""
