"""Where each store sells, and in which currency. The model speaks ISO 3166 codes of two letters."""

from collections.abc import Mapping

# Each word is a territory's code of two letters followed by that of three. Kosovo's are the ones that Apple uses.
_CODES = """
    ADAND AEARE AFAFG AGATG AIAIA ALALB AMARM AOAGO AQATA ARARG ASASM ATAUT AUAUS AWABW AXALA AZAZE BABIH BBBRB
    BDBGD BEBEL BFBFA BGBGR BHBHR BIBDI BJBEN BLBLM BMBMU BNBRN BOBOL BQBES BRBRA BSBHS BTBTN BVBVT BWBWA BYBLR
    BZBLZ CACAN CCCCK CDCOD CFCAF CGCOG CHCHE CICIV CKCOK CLCHL CMCMR CNCHN COCOL CRCRI CUCUB CVCPV CWCUW CXCXR
    CYCYP CZCZE DEDEU DJDJI DKDNK DMDMA DODOM DZDZA ECECU EEEST EGEGY EHESH ERERI ESESP ETETH FIFIN FJFJI FKFLK
    FMFSM FOFRO FRFRA GAGAB GBGBR GDGRD GEGEO GFGUF GGGGY GHGHA GIGIB GLGRL GMGMB GNGIN GPGLP GQGNQ GRGRC GSSGS
    GTGTM GUGUM GWGNB GYGUY HKHKG HMHMD HNHND HRHRV HTHTI HUHUN IDIDN IEIRL ILISR IMIMN ININD IOIOT IQIRQ IRIRN
    ISISL ITITA JEJEY JMJAM JOJOR JPJPN KEKEN KGKGZ KHKHM KIKIR KMCOM KNKNA KPPRK KRKOR KWKWT KYCYM KZKAZ LALAO
    LBLBN LCLCA LILIE LKLKA LRLBR LSLSO LTLTU LULUX LVLVA LYLBY MAMAR MCMCO MDMDA MEMNE MFMAF MGMDG MHMHL MKMKD
    MLMLI MMMMR MNMNG MOMAC MPMNP MQMTQ MRMRT MSMSR MTMLT MUMUS MVMDV MWMWI MXMEX MYMYS MZMOZ NANAM NCNCL NENER
    NFNFK NGNGA NINIC NLNLD NONOR NPNPL NRNRU NUNIU NZNZL OMOMN PAPAN PEPER PFPYF PGPNG PHPHL PKPAK PLPOL PMSPM
    PNPCN PRPRI PSPSE PTPRT PWPLW PYPRY QAQAT REREU ROROU RSSRB RURUS RWRWA SASAU SBSLB SCSYC SDSDN SESWE SGSGP
    SHSHN SISVN SJSJM SKSVK SLSLE SMSMR SNSEN SOSOM SRSUR SSSSD STSTP SVSLV SXSXM SYSYR SZSWZ TCTCA TDTCD TFATF
    TGTGO THTHA TJTJK TKTKL TLTLS TMTKM TNTUN TOTON TRTUR TTTTO TVTUV TWTWN TZTZA UAUKR UGUGA UMUMI USUSA UYURY
    UZUZB VAVAT VCVCT VEVEN VGVGB VIVIR VNVNM VUVUT WFWLF WSWSM XKXKS YEYEM YTMYT ZAZAF ZMZMB ZWZWE
"""
ALPHA_3 = {word[:2]: word[2:] for word in _CODES.split()}
ALPHA_2 = {long: short for short, long in ALPHA_3.items()}
_SPELLINGS = {short: short for short in ALPHA_3} | ALPHA_2 | {"XKX": "XK", "UK": "GB"}


def _own(currencies: str) -> dict[str, str]:
    """A national currency's code starts with its territory's."""
    return {currency[:2]: currency for currency in currencies.split()}


def _paying(currency: str, territories: str) -> dict[str, str]:
    return dict.fromkeys(territories.split(), currency)


_NATIONAL = """
    AED AUD BRL CAD CHF CLP COP CZK DKK EGP GBP HKD HUF IDR ILS INR JPY KRW KZT MXN MYR NGN NOK NZD PEN PHP PKR PLN
    QAR RON RUB SAR SEK SGD THB TRY TWD TZS VND ZAR
"""
_DOLLARS = """
    AG AL AM AO BH BM BS BW BY BZ CD CG CV DM DO EC FJ FM GD GM GT HN JM KG KH KN KW KY LA LB LC LR LY MD MK
    MU MV MZ NA NI NP OM PA PG RW SB SC SL SR SV TC TD TJ TM TN TO TT UG US UY VE VG VU YE ZM ZW
"""
_APPLE_DOLLARS = """
    AF AI AR AZ BB BF BJ BN BO BT CI CM CR DZ GA GE GH GW GY IQ IS JO KE LK MA MG ML MM MN MO MR MS MW NE NR PW PY SN ST
    SZ UA UZ VC
"""
_BOTH = (
    _own(_NATIONAL)
    | _paying("EUR", "AT BE BG CY DE EE ES FI FR GR HR IE IT LT LU LV MT NL PT SI SK")
    | _paying("USD", _DOLLARS)
)
_APPLE = _BOTH | _own("CNY") | _paying("EUR", "BA ME RS XK") | _paying("USD", _APPLE_DOLLARS)
_PLAY = (
    _BOTH
    | _own("ARS AZN BDT BOB CRC DZD ETB GEL GHS IQD JOD KES LKR MAD MMK MNT MOP PYG RSD UAH UZS")
    | {"CI": "XOF", "CM": "XAF", "GI": "GBP", "LI": "CHF", "SN": "XOF"}
    | _paying("EUR", "BF BJ CF GA GW IS MC ML NE SM TG VA")
    | _paying("USD", "AW BA DJ ER GN HT KM SO WS")
)

# By store key, then by territory. This serves the offline checks. In a plan the store's answers outrank it: see
# `markets`. Google Play's is that of its regions version 2026/01.
CURRENCIES: Mapping[str, Mapping[str, str]] = {
    "apple": dict(sorted(_APPLE.items())),
    "play": dict(sorted(_PLAY.items())),
}

# What a store charged in a territory before. Stored manifests may hold such prices, which are no longer used.
FORMER: Mapping[str, Mapping[str, str]] = {"apple": {}, "play": _paying("USD", "AR AZ UZ")}
CHARGED = frozenset(currency for table in CURRENCIES.values() for currency in table.values())

# Currencies that old price lists still hold. All gave way to the euro.
RETIRED = frozenset({"BGN", "HRK", "LTL", "LVL", "EEK"})


def territory(written: str) -> str | None:
    """The code of two letters for one of two or three, in any case."""
    return _SPELLINGS.get(written) or _SPELLINGS.get(written.strip().upper())


def from_apple_code(code: str | None) -> str:
    """From `DEU` to `DE`. A territory that is newer than our table keeps Apple's code."""
    return ALPHA_2.get(code or "", code or "")


def to_apple_code(code: str) -> str:
    return ALPHA_3.get(code, code)


def home_of(currency: str) -> str | None:
    """The territory that a currency names by itself: US for USD, and none for EUR."""
    return currency[:2] if any(table.get(currency[:2]) == currency for table in CURRENCIES.values()) else None


def may_be_own(code: str, currency: str) -> bool:
    """Whether the currency may be the territory's own. By ISO 4217, one that several countries issue starts with X."""
    return currency.startswith((code, "X"))
