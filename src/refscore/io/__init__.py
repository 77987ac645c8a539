"""From files to a corpus: source (text), formats (records), columns (segments), join, corpus."""
