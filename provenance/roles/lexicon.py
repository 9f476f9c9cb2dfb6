"""Kinds of word that matter in an instruction. Words of one kind share weights, so a rare one borrows from the rest."""

from functools import cache

_KINDS = {
    "EDIT": """
        edit copyedit proofread proof revise correct fix repair amend improve polish refine tidy clean cleanup neaten
        smooth tighten sharpen streamline strengthen enhance tweak rework redraft rewrite reword rephrase paraphrase
        restate recast reformulate rearrange reorder reorganize reorganise restructure reformat format simplify
        clarify untangle soften formalize formalise punctuate capitalize capitalise spellcheck standardize standardise
        spruce finesse adjust translate localize localise rectify redo overhaul revamp upgrade optimize optimise
    """,
    "CUT": """
        shorten cut trim condense compress abridge reduce prune pare halve shrink remove delete drop strip eliminate
        summarize summarise sum recap distil distill boil extract tldr tl replace swap switch change
    """,
    "JUDGE": """
        check review critique assess evaluate grade rate mark score look glance scan spot flag find catch vet verify
        feedback thoughts opinion comment suggestion advice criticism edits corrections improvements
    """,
    "WRITE": """
        write compose create draft generate produce craft pen author prepare invent devise design brainstorm imagine
        pretend whip plan build formulate construct
    """,
    "EXPLAIN": """
        explain describe discuss tell teach compare contrast analyze analyse argue define explore examine narrate
        illustrate list recommend retell
    """,
    "GROW": """
        continue expand extend elaborate lengthen finish complete develop flesh pad stretch bulk beef grow
        carry longer sequel continuation twice
    """,
    "REPLY": "reply respond response answer rebuttal rebut comeback",
    "ADD": "add insert append include",
    "TURN": "turn convert transform adapt weave shape",
    "MAKE": "make give put get provide do",
    "WANT": "need want like help wish",
    "WORK": """
        essay story poem article post blog speech letter email report paper script song lyrics sonnet haiku limerick
        ballad verse rap tale fable novel chapter scene dialogue monologue screenplay toast eulogy vows sermon proposal
        memo newsletter announcement invitation ad advert advertisement slogan tagline caption tweet bio biography
        description statement guide tutorial recipe itinerary quiz lesson joke riddle pitch brochure flyer message
        note piece editorial column presentation apology complaint obituary thesis dissertation assignment homework
        resume cv blurb lullaby myth play ode jingle
        manifesto appeal notice faq checklist agenda history account remarks
    """,
    "PART": "paragraph para section introduction intro conclusion ending opening",
    "TEXT": "text passage sentence wording writing prose phrasing phrase excerpt extract",
    "VERSION": "version copy rewording equivalent alternative variant edition rendition rendering restatement revision",
    "NOTES": "notes bullet bullets points outline ideas facts jottings skeleton",
    "SUMMARY": "summary gist synopsis abstract precis takeaway overview nutshell translation",
    "FAULT": """
        grammar grammatical grammatically spelling punctuation typo error mistake comma apostrophe semicolon tense
        capitalization capitalisation syntax flow clarity readability tone passive jargon filler fluff repetition
        redundancy wordiness slip
    """,
    "POOR": """
        wordy clunky awkward clumsy choppy repetitive redundant verbose rambling rambly messy mess sloppy stiff
        stilted confusing unclear vague weak flat rude harsh blunt wrong off bad weird odd bloated convoluted dense
        robotic boring dull incorrect
    """,
    "BETTER": """
        better shorter clearer cleaner tighter simpler smoother crisper punchier snappier stronger nicer friendlier
        warmer softer plainer neater easier briefer corrected improved polished revised edited rewritten simplified
        condensed shortened cleaned
    """,
    "STYLE": """
        formal informal casual professional polite friendly academic natural fluent concise confident diplomatic
        readable persuasive engaging plain native coherent consistent formally politely professionally concisely
        clearly naturally properly correctly
    """,
    "SOUND": "sound sounds read reads flows seem seems feel feels",
    "FINE": "ok okay right good fine alright sense",
    "LANGUAGE": """
        english french spanish german italian portuguese dutch polish russian chinese mandarin japanese korean arabic
        hindi turkish swedish greek vietnamese ukrainian british american
    """,
    "THIS": "this these it that following below above here attached",
    "MY": "my our mine",
    "A": "a an some another",
    "ASK": "what why how who when where which whats",
    "ABOUT": "about on regarding concerning titled called",
    "NOT": "not dont never without no nothing",
    "UNIT": "word words page pages paragraphs minute minutes",
}
# Later kinds win ("words" is a unit), but "polish" is far more often a verb than a language.
KIND = {word: kind for kind, words in _KINDS.items() for word in words.split()} | {"polish": "EDIT"}
ACTIONS = frozenset({"EDIT", "CUT", "JUDGE", "WRITE", "EXPLAIN", "GROW", "REPLY", "ADD", "TURN", "MAKE", "ASK"})
_NOUNS = frozenset({"WORK", "PART", "TEXT", "SUMMARY", "FAULT", "JUDGE"})


def kind_of(word: str) -> str | None:
    """An inflected verb ("proofreading", "edited") has a kind of its own, since it seldom gives an order."""
    if word in KIND:
        return KIND[word]
    if word.endswith("s") and KIND.get(word[:-1]) in _NOUNS:
        return KIND[word[:-1]]
    for suffix in "ing", "ed":
        base = word.removesuffix(suffix)
        if base != word and (kind := KIND.get(base) or KIND.get(base + "e") or KIND.get(base[:-1])) in ACTIONS:
            return f"{kind}{suffix}"
    return None


def respell(word: str) -> str:
    """The listed word that is one slip of the finger from `word`, or else `word` itself."""
    if not 4 <= len(word) <= 16:
        return word
    slips = _slips()
    return next((slips[form] for form in _shortened(word) if form in slips), word)


def _shortened(word: str) -> list[str]:
    return [word, *(word[:i] + word[i + 1 :] for i in range(1, len(word)))]


@cache
def _slips() -> dict[str, str]:
    return {form: word for word in reversed(KIND) if len(word) >= 5 for form in _shortened(word)}
