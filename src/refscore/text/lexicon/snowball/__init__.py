"""The Snowball stemming algorithms, as they stood when Meteor 1.5 took them in."""
