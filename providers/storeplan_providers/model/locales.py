"""Each store's locale codes, and which of them a code that a person wrote means."""

from collections.abc import Iterable

# Spellings of one locale. Left out on purpose: bare `pt` and `zh`, where a guess is wrong for half of the readers.
_SAME = """
    en en-US, de de-DE, fr fr-FR, es es-ES, nl nl-NL, es-419 es-MX, ar ar-SA, he he-IL iw iw-IL, id id-ID in in-ID,
    no no-NO nb nb-NO, fil fil-PH tl tl-PH, zh-Hans zh-CN zh-Hans-CN, zh-Hant zh-TW zh-Hant-TW, zh-HK zh-Hant-HK,
    af af-ZA, am am-ET, az az-AZ, be be-BY, bg bg-BG, bn bn-BD, ca ca-ES, cs cs-CZ, da da-DK, el el-GR, et et-EE,
    eu eu-ES, fi fi-FI, gl gl-ES, gu gu-IN, hi hi-IN, hr hr-HR, hu hu-HU, hy hy-AM, is is-IS, it it-IT, ja ja-JP,
    ka ka-GE, kk kk-KZ, km km-KH, kn kn-IN, ko ko-KR, ky ky-KG, lo lo-LA, lt lt-LT, lv lv-LV, mk mk-MK, ml ml-IN,
    mn mn-MN, mr mr-IN, ms ms-MY, my my-MM, ne ne-NP, or or-IN, pa pa-IN, pl pl-PL, rm rm-CH, ro ro-RO, ru ru-RU,
    si si-LK, sk sk-SK, sl sl-SI, sq sq-AL, sr sr-RS, sv sv-SE, sw sw-KE, ta ta-IN, te te-IN, th th-TH, tr tr-TR,
    uk uk-UA, ur ur-PK, vi vi-VN, zu zu-ZA
"""


def _folded(code: str) -> str:
    return code.strip().replace("_", "-").casefold()


class Locales:
    """One store's list. The stores add languages, so a manifest can also name a code that is not here."""

    def __init__(self, codes: str) -> None:
        self.codes = frozenset(codes.split())
        self._meaning: dict[str, str] = {}
        for group in (line.split() for line in _SAME.split(",")):
            if code := next((each for each in group if each in self.codes), None):
                self._meaning.update(dict.fromkeys(map(_folded, group), code))
        self._meaning.update({_folded(code): code for code in self.codes})

    def knows(self, code: str) -> bool:
        """Whether this is one of the store's own codes, spelt exactly."""
        return code in self.codes

    def resolve(self, written: str) -> str | None:
        return written if written in self.codes else self._meaning.get(_folded(written))

    def variants(self, written: str) -> list[str]:
        """The store's codes for the same language."""
        language = _folded(written).partition("-")[0]
        return sorted(code for code in self.codes if code.partition("-")[0] == language)


def closest(names: Iterable[str], code: str) -> str:
    """Of several spellings that mean `code`, the one that is most like it."""
    return min(names, key=lambda name: (name != code, _folded(name) != _folded(code), name))


APPLE_LOCALES = Locales("""
    ar-SA bn-BD ca cs da de-DE el en-AU en-CA en-GB en-US es-ES es-MX fi fr-CA fr-FR gu-IN he hi hr hu id it ja kn-IN
    ko ml-IN mr-IN ms nl-NL no or-IN pa-IN pl pt-BR pt-PT ro ru sk sl-SI sv ta-IN te-IN th tr uk ur-PK vi zh-Hans
    zh-Hant
""")

PLAY_LOCALES = Locales("""
    af am ar az-AZ be bg bn-BD ca cs-CZ da-DK de-DE el-GR en-AU en-CA en-GB en-IN en-SG en-US en-ZA es-419 es-ES es-US
    et eu-ES fa fa-AE fa-AF fa-IR fi-FI fil fr-CA fr-FR gl-ES gu hi-IN hr hu-HU hy-AM id is-IS it-IT iw-IL ja-JP ka-GE
    kk km-KH kn-IN ko-KR ky-KG lo-LA lt lv mk-MK ml-IN mn-MN mr-IN ms ms-MY my-MM ne-NP nl-NL no-NO pa pl-PL pt-BR
    pt-PT rm ro ru-RU si-LK sk sl sq sr sv-SE sw ta-IN te-IN th tr-TR uk ur vi zh-CN zh-HK zh-TW zu
""")
