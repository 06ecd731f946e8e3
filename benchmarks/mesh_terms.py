"""The built-in tagger's terms on IU X-Ray's findings, beside Table 1 of Hou et al.

python benchmarks/mesh_terms.py NLMCXR_reports.tgz

The paper's cohort has 2,658 studies, so its counts are not on the same reports. For Lung Diseases,
Edema, Pulmonary Edema and Pneumonia they are nearer to those of `count_denied`, which suggests
that the paper counted their denials.
"""

import argparse
from collections import Counter
from pathlib import Path

import pandas as pd
from labeler_reports import read_reports

from cxrgen.labels.mesh.tagger import MeshTagger
from cxrgen.results.published import published

THRESHOLD = 20


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reports", type=Path)
    arguments = parser.parse_args()
    findings = read_reports(arguments.reports)["findings"]
    findings = findings[findings != ""]

    taggers = {"default": MeshTagger(), "count_denied": MeshTagger(count_denied=True)}
    counts = pd.DataFrame(
        {
            name: Counter(term for text in findings for term in tagger.tag(text))
            for name, tagger in taggers.items()
        }
    )
    counts = counts.fillna(0).astype(int).sort_values("default", ascending=False)
    print(f"{len(findings)} findings; {len(taggers['default'].descriptor_ids)} headings")
    print(f"Terms in at least {THRESHOLD} reports: {(counts >= THRESHOLD).sum().to_dict()}")
    in_paper = published("iu")["mesh"]
    shown = counts[(counts["default"] >= THRESHOLD) | counts.index.isin(in_paper)]
    print(shown.assign(paper=[in_paper.get(term, "") for term in shown.index]).to_string())


if __name__ == "__main__":
    main()
