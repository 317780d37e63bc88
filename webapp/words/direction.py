"""Which way a language is written."""

_RIGHT_TO_LEFT_SCRIPTS = {"adlm", "arab", "hebr", "nkoo", "rohg", "syrc", "thaa"}
_RIGHT_TO_LEFT_LANGUAGES = {
    *("ar", "acm", "aeb", "apc", "arq", "ary", "arz", "azb", "bal", "ckb", "dv", "fa", "glk", "he", "iw"),
    *("ks", "lrc", "mzn", "nqo", "pnb", "prs", "ps", "rhg", "sd", "skr", "syr", "ug", "ur", "yi"),
}


def direction(language: str) -> str:
    """HTML's `dir` for a language tag. A script in the tag overrules the language's usual one.

    >>> [direction(tag) for tag in ("en", "ar-EG", "pa-Arab", "sd-Deva-IN")]
    ['ltr', 'rtl', 'rtl', 'ltr']
    """
    name, *subtags = language.lower().split("-")
    script = next((subtag for subtag in subtags if len(subtag) == 4 and subtag.isalpha()), None)
    is_right_to_left = script in _RIGHT_TO_LEFT_SCRIPTS if script else name in _RIGHT_TO_LEFT_LANGUAGES
    return "rtl" if is_right_to_left else "ltr"
