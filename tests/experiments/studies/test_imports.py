from graphlib import TopologicalSorter

import grimp


def test_the_runner_has_no_import_circle():
    graph = grimp.build_graph("sdp_gnn", cache_dir=None)  # imports for types count too
    modules = graph.find_descendants("sdp_gnn.experiments.runner")
    imports = {module: graph.find_modules_directly_imported_by(module) for module in modules}
    assert "sdp_gnn.experiments.runner.run" in TopologicalSorter(imports).static_order()
