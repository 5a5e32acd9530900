"""The files that are offered as they are, and not read: pictures, recordings, data and the rest."""

from typing import Literal

AttachmentKind = Literal["picture", "video", "audio", "attachment"]


def suffixes(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


PICTURES = {
    ".svg": "image/svg+xml",
    ".png": "image/png",
    **dict.fromkeys((".jpg", ".jpeg"), "image/jpeg"),
    ".gif": "image/gif",
    ".webp": "image/webp",
    ".avif": "image/avif",
    ".bmp": "image/bmp",
}
"""The media types of the pictures that browsers show. An SVG file may hold a script."""
PRINT_PICTURES = frozenset({".eps", ".tif", ".tiff", ".heic", ".emf", ".wmf", ".psd", ".xcf"})
"""The pictures that browsers do not show."""
RECORDINGS = {
    **dict.fromkeys((".mp4", ".m4v"), "video/mp4"),
    ".webm": "video/webm",
    ".ogv": "video/ogg",
    ".mov": "video/quicktime",
    ".mp3": "audio/mpeg",
    ".m4a": "audio/mp4",
    ".aac": "audio/aac",
    **dict.fromkeys((".ogg", ".oga", ".opus"), "audio/ogg"),
    ".wav": "audio/wav",
    ".flac": "audio/flac",
}
"""The media types of the recordings that browsers play."""
TABLES = (".csv", ".tsv", ".xlsx")
PROGRAMS = frozenset({".exe", ".msi", ".dmg", ".dll", ".com", ".scr", ".apk", ".lnk"})
"""These are refused."""
_OTHERS = suffixes("""
    .avi .flv .mkv .mpg .mpeg .wmv .wma .mid .midi .json .geojson .xml .dat .data .tab .arff
    .parquet .feather .npy .npz .mat .h5 .hdf5 .nc .fits .rds .rda .rdata .dta .sav .sas7bdat .fasta
    .fa .fastq .gb .pdb .mol .cif .kml .gpx .shp .dbf .shx .prj .bib .ris .ggb .sb3 .nlogo .stl .dxf
""")
"""Data, and recordings that browsers do not play. These formats have no place for hidden notes."""


def kind_of(suffix: str) -> AttachmentKind:
    """The kind of an attachment with this extension. A browser can show all but "attachment"."""
    if suffix in RECORDINGS:
        return "video" if RECORDINGS[suffix].startswith("video") else "audio"
    return "picture" if suffix in PICTURES else "attachment"


def is_table(name: str) -> bool:
    """Whether a file is a spreadsheet, which is an attachment unless it is a catalogue."""
    return name.lower().endswith(TABLES)


def is_picture(suffix: str) -> bool:
    return suffix in PICTURES or suffix in PRINT_PICTURES


def is_known(suffix: str) -> bool:
    """Whether a file of this type hides nothing, or can be checked for what it hides."""
    return is_picture(suffix) or suffix in RECORDINGS or suffix in TABLES or suffix in _OTHERS
