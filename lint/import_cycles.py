"""A contract for import-linter: no module imports itself by way of others, not even inside a function.

import-linter's own `acyclic_siblings` is about whole packages. It would also forbid a store's view to import a cache
from the folder of the kinds that use that view, although no module there is part of a cycle.
"""

from graphlib import CycleError, TopologicalSorter

from grimp import ImportGraph
from importlinter import Contract, ContractCheck, output


class NoCycles(Contract):
    def check(self, graph: ImportGraph, verbose: bool) -> ContractCheck:
        imports = {module: graph.find_modules_directly_imported_by(module) - {module} for module in graph.modules}
        try:
            TopologicalSorter(imports).prepare()
        except CycleError as error:
            return ContractCheck(kept=False, metadata={"cycle": error.args[1]})
        return ContractCheck(kept=True)

    def render_broken_contract(self, check: ContractCheck) -> None:
        # graphlib lists each module before the one that imports it.
        output.print_error(" -> ".join(reversed(check.metadata["cycle"])))
