"""Korean and Japanese, which put modifiers before nouns, particles after them, and the verb last.

`korean` and `japanese` turn a tagger's morphemes into the `Word`s of `vocabulary`. `phrases` groups those
into noun phrases and predicates, and `clauses` reads the tuples off them.
"""
