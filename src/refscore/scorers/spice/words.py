"""Closed classes of words: the official scorer's lists, and a few of English grammar."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _phrases(text: str) -> frozenset[tuple[str, ...]]:
    return frozenset(tuple(phrase.split()) for phrase in text.split(","))


THREE_WORD_PREPOSITIONS = _phrases(
    """by means of, in accordance with, in addition to, in case of, in front of, in lieu of, in place of,
    in spite of, on account of, on behalf of, on top of, with regard to, with respect to"""
)
TWO_WORD_PREPOSITIONS = _phrases(
    """across from, along with, alongside of, apart from, as for, as from, as of, as per, as to, aside from,
    away from, based on, close by, close to, compared to, compared with, contrary to, except for,
    exclusive of, far from, followed by, inside of, irrespective of, near to, next to, off of, out of,
    outside of, owing to, preliminary to, preparatory to, previous to, pursuant to, regardless of,
    subsequent to, thanks to, together with"""
)

NUMBERS = _words("one two three four five six seven eight nine ten")
QUANTIFIERS_AFTER_ARTICLE = _words(
    """array assortment bit bunch clutch couple dozen form handful heap kind litany lot mountain multitude
    number pair plethora range series sheaf slew sort spate string ton total triple type variety version wad
    wave"""
)
PLURAL_QUANTIFIERS = _words(
    """billions dozens hundreds loads lots many millions mountains multitudes pairs plenty several tens
    thousands tons trillions"""
)
PARTITIVE_QUANTIFIERS = NUMBERS | _words(
    "all both everyone neither nobody some hundred thousand million billion trillion"
)

SINGULAR_PRONOUNS = _words(
    "i me my mine myself yourself he him his himself she her hers herself it its itself one oneself one's"
)
PRONOUNS = (SINGULAR_PRONOUNS - {"mine", "one"}) | _words("our their them themselves they us we you your")
TIME_NOUNS = _words(
    """afternoon autumn day evening hour minute moment month morning night spring summer time today tomorrow
    tonight week weekend winter year yesterday"""
)
# Nouns that the official lemmatiser leaves in the plural, and other lemmatisers may not.
PLURAL_ONLY_NOUNS = _words("clothes goggles jeans pants people scissors shorts")

COLORS = _words(
    """beige black blue brown cream dark gray green grey light maroon orange pink purple red violet white
    yellow"""
)
SIZES = _words(
    """baby beefy big bony boundless brawny broad bulky chunky colossal compact corpulent cosmic cubby curvy
    elfin emaciated endless enormous epic expansive extensive fat fleshy full-size gargantuan gaunt giant
    gigantic grand great heavy hefty huge hulking illimitable immeasurable immense infinitesimal lanky large
    lean life-size limitless little mammoth massive meager measly microscopic mini miniature minuscule minute
    narrow obese outsized oversize overweight paltry petite pint-size plump pocket-size portly pudgy puny
    rotund scanty scraggy scrawny short sizable skeletal skimpy skinny slender slim small squat stocky stout
    strapping sturdy tall teensy teeny teeny-tiny teeny-weeny thick thickset thin tiny titanic towering
    trifling trim tubby undersized underweight unlimited vast wee whopping wide"""
)

# WordNet holds only nouns, verbs, adjectives and adverbs.
FUNCTION_WORDS = _words(
    """a against among an and at because beside could during for from her hers herself him himself his how if
    in into is it its itself my of onto our she should since than that the their them themselves these they
    this those to toward towards until upon we what when where which who whom whose with without would you
    your"""
)
# Common in captions, and words of no other widely written language.
ONLY_ENGLISH = _words(
    "and from his into its near of some that the their there these this three two while with"
)
# Articles, numbers, pronouns and their like in other languages of the Latin script. Those of names and dishes
# ("la", "los", "de", "con", "alla") are left out.
FOREIGN_FUNCTION_WORDS = _words(
    """auf aus das dem den der die drei ein eine einem einen einer eines im ist mit sich sind und über zwei
    aux avec dans des deux est le les sont sur trois un une
    dos el en está están por sobre una unas unos dois duas em estão na um uma
    che il nel nella sono sta sul sulla een het op twee voor zijn och på og som
    jest się oraz w z że jsou bir iki ve dengan di dua itu sebuah sedang seekor seorang
    các có của đang một người những ở trên"""
)
AUXILIARIES = _words("be do have")
SENTENCE_ENDS = (".", "!", "?")
