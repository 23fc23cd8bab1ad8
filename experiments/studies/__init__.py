"""The bundled studies, by the names that `sdp experiment` takes."""

from sdp_gnn.experiments.studies import ablations, claims, comparison, encoders, published

STUDIES = {
    study.name: study
    for module in (comparison, published, claims, ablations, encoders)
    for study in module.STUDIES
}
