"""Results for people: tables, explanations and the HTML page."""
