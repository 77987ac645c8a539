"""Reading users' files: decoding them, parsing each format, finding the columns and joining the rows."""
