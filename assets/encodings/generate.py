"""Write the single-byte tables and the list of names, from Python's codecs and glibc's iconv.

Run on a glibc system: python3 assets/encodings/generate.py
"""

import codecs
import re
import subprocess
from encodings.aliases import aliases as python_aliases
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).parent


class Entry(NamedTuple):
    """Our name, Python's and iconv's ("-" for none), and the aliases that neither of them lists."""

    name: str
    python: str
    iconv: str
    more: str = ""


UNICODE = [
    Entry("UTF-8", "utf-8", "UTF-8", "utf8mb4 65001 unicode-1-1-utf-8 unicode20utf8 x-unicode20utf8"),
    Entry("UTF-16LE", "utf-16-le", "UTF-16LE", "cp1200 unicodefeff"),
    Entry("UTF-16BE", "utf-16-be", "UTF-16BE", "cp1201 unicodefffe"),
    Entry("UTF-32LE", "utf-32-le", "UTF-32LE", "ucs-4le"),
    Entry("UTF-32BE", "utf-32-be", "UTF-32BE", "ucs-4be"),
    Entry("UCS-2LE", "-", "UCS-2LE", "ucs-2 iso-10646-ucs-2 unicodelittle"),
    Entry("UCS-2BE", "-", "UCS-2BE", "unicodebig"),
    Entry("UTF-7", "utf-7", "UTF-7"),
    Entry("CESU-8", "-", "-", "cesu cscesu-8"),
    Entry("MUTF-8", "-", "-", "modified-utf-8 java-utf-8 java-modified-utf-8"),
    Entry("WTF-8", "-", "-"),
    Entry("UTF-8-SIG", "utf-8-sig", "-", "utf-8-bom"),
    Entry("UTF-16", "utf-16", "UTF-16", "unicode csunicode"),
    Entry("UTF-32", "utf-32", "UTF-32", "ucs-4 iso-10646-ucs-4 csucs4"),
]
ISO_MORE = {
    1: "latin-1",
    6: "iso-8859-6-e iso-8859-6-i csiso88596e csiso88596i",
    7: "sun_eu_greek",
    8: "iso-8859-8-e iso-8859-8-i csiso88598e csiso88598i visual logical",
    11: "tis-620",
    15: "latin-0 csisolatin9",
}
SINGLE_BYTE = [
    Entry("US-ASCII", "ascii", "ASCII", "us"),
    *(Entry(f"ISO-8859-{n}", f"iso8859-{n}", f"ISO-8859-{n}", ISO_MORE.get(n, "")) for n in range(1, 17) if n != 12),
    *(Entry(f"windows-{n}", f"cp{n}", f"CP{n}", f"win-{n} x-cp{n}") for n in range(1250, 1259)),
    Entry("windows-874", "cp874", "IBM874", "dos-874 win-874"),
    *(Entry(f"IBM{n}", f"cp{n}", f"IBM{n}", f"dos-{n}") for n in (437, 775, 850, 852, 855, 857, 862, 866)),
    Entry("cp737", "cp737", "CP737", "ibm737 737 dos-737"),
    Entry("IBM00858", "cp858", "IBM858", "cp00858 ccsid00858 dos-858"),
    Entry("KOI8-R", "koi8-r", "KOI8-R", "koi koi8"),
    Entry("KOI8-U", "koi8-u", "KOI8-U", "koi8-ru"),
    Entry("macintosh", "mac-roman", "MACINTOSH", "x-mac-roman"),
    Entry(
        "mac-latin2", "mac-latin2", "MAC-CENTRALEUROPE", "mac-ce x-mac-ce mac-central-european x-mac-centraleurroman"
    ),
    Entry("mac-cyrillic", "mac-cyrillic", "MAC-CYRILLIC", "x-mac-cyrillic x-mac-ukrainian"),
    Entry("IBM037", "cp037", "IBM037", "ebcdic ebcdic-037 cp37"),
    Entry("IBM500", "cp500", "IBM500", "ebcdic-500"),
    Entry("IBM1047", "-", "IBM1047", "ebcdic-1047"),
]
MULTI_BYTE = [
    Entry(
        "Shift_JIS",
        "cp932",
        "CP932",
        "sjis windows-31j windows-932 x-sjis csshiftjis s_jis sjis-open sjis-win cswindows31j",
    ),
    Entry("EUC-JP", "euc-jp", "EUC-JP", "x-euc-jp"),
    Entry("ISO-2022-JP", "iso2022-jp", "ISO-2022-JP", "jis"),
    Entry(
        "GBK",
        "gbk",
        "GBK",
        "gb2312 euc-cn x-gbk chinese csgb2312 csiso58gb231280 gb2312-80 gb2312-1980 iso-ir-58 eucgb2312-cn cn-gb",
    ),
    Entry("GB18030", "gb18030", "GB18030", "cp54936"),
    Entry("Big5", "big5", "BIG5", "cp950 big5-hkscs hkscs cn-big5 x-x-big5 ms950 950 windows-950"),
    Entry(
        "EUC-KR",
        "cp949",
        "UHC",
        "windows-949 korean cseuckr ks_c_5601 ks_c_5601-1987 ks_c_5601-1989 csksc56011987 iso-ir-149 ks_x_1001",
    ),
]


def iconv_aliases() -> list[tuple[str, str]]:
    """Pairs of an alias and its module."""
    listed = "".join(path.read_text() for path in sorted(Path("/usr/lib").glob("*/gconv/gconv-modules*/*.conf")))
    listed += "".join(path.read_text() for path in Path("/usr/lib").glob("*/gconv/gconv-modules"))
    pairs = re.findall(r"^alias\s+(\S+?)//\s+(\S+?)//", listed, re.MULTILINE)
    return [(alias, module) for alias, module in pairs if not alias.startswith("OSF")]


def key(name: str) -> str:
    return re.sub(r"[^a-z0-9]", "", name.lower())


def aliases_of(entry: Entry, from_iconv: list[tuple[str, str]]) -> list[str]:
    found = [entry.python, *entry.more.split(), entry.iconv]
    found += [alias for alias, module in from_iconv if module == entry.iconv]
    if entry.python != "-":
        codec = codecs.lookup(entry.python).name
        found += sorted(alias for alias, target in python_aliases.items() if key(target) == key(codec))
        if entry.name == "ISO-8859-1":
            found += sorted(alias for alias, target in python_aliases.items() if target == "latin_1")
    return [alias.lower().replace("_", "-") for alias in found if alias != "-"]


def character(entry: Entry, byte: int) -> str:
    if entry.python != "-":
        return bytes([byte]).decode(entry.python, "ignore")
    command = ["iconv", "-c", "-f", entry.iconv, "-t", "UTF-8"]
    return subprocess.run(command, input=bytes([byte]), capture_output=True, check=False).stdout.decode()


def write_table(entry: Entry) -> None:
    mapped = [(byte, character(entry, byte)) for byte in range(256)]
    lines = [f"0x{byte:02X}\t0x{ord(char):04X}\n" for byte, char in mapped if char]
    (HERE / "tables" / f"{entry.name}.txt").write_text(f"# {entry.name}, written by generate.py\n" + "".join(lines))


def write_names(entries: list[Entry]) -> None:
    from_iconv = iconv_aliases()
    taken = {key(entry.name) for entry in entries}
    lines = ["# Written by generate.py. Our name, Python's, iconv's (- for none), then the aliases.\n"]
    for entry in entries:
        fresh = []
        for alias in aliases_of(entry, from_iconv):
            if key(alias) not in taken:
                taken.add(key(alias))
                fresh.append(alias)
        lines.append(" ".join([entry.name, entry.python, entry.iconv, *fresh]) + "\n")
    (HERE / "names.txt").write_text("".join(lines))


if __name__ == "__main__":
    for single_byte in SINGLE_BYTE:
        write_table(single_byte)
    write_names(UNICODE + SINGLE_BYTE + MULTI_BYTE)
