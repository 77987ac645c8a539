"""The words that the Java tokenizer treats specially. They were found by running it on likely words.

Letter case does not matter unless a comment says so.
"""

from string import ascii_lowercase

# List literals would take a line for each word.
# ruff: noqa: SIM905

# These keep their full stop, unless more of a word follows it: "Mr.", but "Mr.X".
TITLES = """
adj adm adv alex assoc asst atty attys ave brig capt cf cie cmdr col comdr cpl dept det dr drs elec ens ft
gen gov govs hon insp invt jos lieut lt maj messrs mlle mme mr mrs ms msgr mt natl pfc ph pres prof profs
pvt rep reps rev sen sens sfc sgt spc st ste supt supts treas vs wm
""".split()

# These keep their full stop and are cut from a single character after it: "etc.", "x".
ABBREVIATIONS = """
al ala apr ariz assn aug bancorp bhd bldg blvd bros calif co colo conn corp cos ct dak dec ed.d esq est etc
ext feb fla fri ga inc ind intl jan jr jul jun kan kans ky ltd mar md mich minn mo mon mont neb nev nov oct
okla penn ph.d plc rd rt sep sept seq sq sr sys tel tenn thu thurs tue tues univ va vt wed wis wisc wyo
""".split()

# Abbreviations like the above, but only with a capital first letter.
STATES = "Ark Az Del Ill La Mass Miss Ore Pa Tex Wash".split()

# These keep their full stop only before a number: "No. 5".
NUMBER_LABELS = "art ca fig figs no nos op pp prop".split()

# With a capital first letter, these show that the full stop of "B." before them ended a sentence.
SENTENCE_OPENERS = """
A About According Additionally After An As At But Earlier He Her Here However If In It Last Many More Mr.
Ms. Now Once One Other Our She Since So Some Such That The Their Then There These They This We What When
While Yet You
""".split()

# Words cut after their third letter.
FUSED_WORDS = "cannot gimme gonna gotta lemme wanna".split()

# Words kept whole, but only with a straight apostrophe.
APOSTROPHE_WORDS = "c'mon cont'd. e'er ev'ry li'l nat'l nor'easter s'mores".split()

# "U.S" keeps its inner full stop after these and a hyphen.
US_PREFIXES = "canada eu japan korean non sino".split()

FILE_EXTENSIONS = """
bat bmp c cgi class cpp dll doc docx exe gif gz h htm html jar java jpeg jpg mov mp3 pdf php pl png ppt ps
py sql tar txt wav x xml zip
""".split()

# Abbreviations that the rules spell out, because one of their letters must be lower-case.
_MIXED = "mfg mtg ppte pptes ppty pptys pte ptes pty ptys".split()

# In lower case, each run of letters that is not simply one token when a full stop and a space follow it.
SPECIAL_WORDS = frozenset(
    map(
        str.lower, [*ascii_lowercase, *TITLES, *ABBREVIATIONS, *STATES, *NUMBER_LABELS, *FUSED_WORDS, *_MIXED]
    )
)
