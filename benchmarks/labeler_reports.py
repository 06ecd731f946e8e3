"""IU X-Ray's reports, read straight from NLMCXR_reports.tgz, for the labeler's benchmarks."""

import tarfile
from pathlib import Path
from xml.etree import ElementTree

import pandas as pd


def read_reports(archive: Path) -> pd.DataFrame:
    """`findings`, `impression` and the coders' `codes`, indexed by report number."""
    rows = {}
    with tarfile.open(archive) as files:
        for member in files:
            if not member.name.endswith(".xml"):
                continue
            root = ElementTree.parse(files.extractfile(member)).getroot()
            sections = {node.get("Label"): node.text or "" for node in root.iter("AbstractText")}
            rows[int(Path(member.name).stem)] = {
                "findings": sections["FINDINGS"].strip(),
                "impression": sections["IMPRESSION"].strip(),
                "codes": [node.text.strip() for node in root.iterfind("MeSH/major")],
            }
    return pd.DataFrame.from_dict(rows, orient="index").sort_index()
