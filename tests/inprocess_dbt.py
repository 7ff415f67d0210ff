"""A replacement for the dbt subprocess of `geolect build` that runs the models in-process.

It runs the project's own hooks, seeds, SQL and Python models and data tests from dbt's manifest, and
enforces the contracts. It omits dbt's startup and its overhead per model, which dominate the build
of a small study. tests/build/test_demo.py checks that both produce the same tables.
"""

import json
import runpy
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import duckdb
import jinja2
from threadpoolctl import threadpool_limits

from geolect.build.dbt_command import ensure_manifest
from geolect.build.dbt_plugin import Plugin
from geolect.build.hooks import Hooks
from geolect.build.project import read_duckdb_options
from geolect.runtime.paths import PROJECT_DIRECTORY
from geolect.study.reader import list_relations, quote_sql_string

# These files call dbt's own objects. `Build` supplies the macros that models use from them.
DBT_ONLY_MACRO_FILES = ("hooks.sql", "names.sql")
RELATIONSHIPS_TEST = """
    from (select {column_name} as key from {model} where {where})
    anti join (select {field} as key from {to}) using (key)
    where key is not null
"""
JINJA = jinja2.Environment(extensions=["jinja2.ext.do"], undefined=jinja2.StrictUndefined)
compile_template = cache(JINJA.from_string)


@cache
def load_manifest(path):
    return json.loads(path.read_bytes())


@cache
def load_model_function(file_path):
    return runpy.run_path(str(PROJECT_DIRECTORY / file_path))["model"]


@cache
def read_macros():
    paths = sorted(PROJECT_DIRECTORY.glob("macros/*.sql"))
    return "\n".join(
        path.read_text("utf-8") for path in paths if path.name not in DBT_ONLY_MACRO_FILES
    )


def run_dbt_inprocess(arguments, working_copy, custom_vars):
    """Run `dbt build` on `working_copy`. The signature is that of `dbt_command.run_dbt`."""
    manifest = load_manifest(ensure_manifest(working_copy, custom_vars))
    selectors = set(arguments[arguments.index("--select") + 1 :])
    nodes = {
        node["name"]: node
        for node in manifest["nodes"].values()
        if node["resource_type"] in ("model", "seed")
    }
    selected_names = [
        name
        for name, node in nodes.items()
        if selectors & {f"fqn:*.{name}", *(f"tag:{tag}" for tag in node["tags"])}
    ]
    is_full_refresh = "--full-refresh" in arguments
    with (
        threadpool_limits(1),
        duckdb.connect(working_copy, config=read_duckdb_options()) as connection,
    ):
        plugin = Plugin.__new__(Plugin)  # `initialize` needs dbt's flags
        plugin.db = Path(working_copy)
        plugin.configure_connection(connection)
        hooks = Hooks(connection, plugin.db, has_settings=True)
        hooks.start_run(connection, list(nodes.values()), selected_names, "{}", is_full_refresh)
        build = Build(connection, nodes, manifest["sources"], is_full_refresh)
        for name in hooks.models:  # in topological order
            if name in selected_names:
                build.build_node(nodes[name])
        selected_ids = {nodes[name]["unique_id"] for name in selected_names}
        for node in manifest["nodes"].values():
            if node["resource_type"] == "test" and selected_ids & {*node["depends_on"]["nodes"]}:
                build.run_data_test(node)
        hooks.end_run(connection, [(name, "success") for name in selected_names])


class Build:
    """Materializes the manifest's `nodes` on `connection`, as dbt-duckdb does."""

    def __init__(self, connection, nodes, sources, is_full_refresh):
        self.connection, self.nodes, self.is_full_refresh = connection, nodes, is_full_refresh
        self.source_schemas = {source["name"]: source["schema"] for source in sources.values()}
        self.context = {
            "ref": self.get_relation_name,
            "source": self.get_source_name,
            "config": lambda **options: "",
            "execute": True,
            "is_building": lambda: True,
            "load_relation": self.has_relation,
            "run_query": self.run_query,
            "get_setting": lambda name: connection.table("staging.settings")[name].fetchall()[0][0],
        }
        self.context |= vars(compile_template(read_macros()).make_module(self.context))

    def get_relation_name(self, name):
        return f"{self.nodes[name]['schema']}.{self.nodes[name]['alias']}"

    def get_source_name(self, source_name, table_name):
        return f"{self.source_schemas[table_name]}.{table_name}"

    def has_relation(self, relation_name):
        return tuple(relation_name.split(".")) in list_relations(self.connection)

    def run_query(self, query):
        """Return the first column of `query`, with the interface of an Agate table."""
        values = [row[0] for row in self.connection.sql(query).fetchall()]
        return SimpleNamespace(columns=[SimpleNamespace(values=lambda: values)])

    def render_sql(self, template, **variables):
        return compile_template(template).render(self.context | variables)

    def build_node(self, node):
        relation_name, config = self.get_relation_name(node["name"]), node["config"]
        self.connection.execute(f"create schema if not exists {node['schema']}")
        relation_type = "view" if config["materialized"] == "view" else "table"
        if node["resource_type"] == "seed":
            self.load_seed(node, relation_name)
        elif node["language"] == "python":
            self.run_python_model(node, relation_name)
        else:
            query = self.render_sql(node["raw_code"])
            if config["contract"]["enforced"]:
                self.check_contract(node, query)
                if relation_type == "table":  # a table has the column order of its contract
                    columns = ", ".join(f'"{name}"' for name in node["columns"])
                    query = f"select {columns} from (\n{query}\n)"
            self.connection.execute(
                f"create or replace {relation_type} {relation_name} as (\n{query}\n)"
            )
        for hook in config["post-hook"]:
            self.connection.execute(self.render_sql(hook["sql"], this=relation_name))
        if config["persist_docs"].get("relation"):
            description = quote_sql_string(node["description"])
            self.connection.execute(f"comment on {relation_type} {relation_name} is {description}")

    def load_seed(self, node, relation_name):
        column_types = node["config"]["column_types"]
        path = quote_sql_string(str(PROJECT_DIRECTORY / node["original_file_path"]))
        options = f", types = {column_types}" if column_types else ""
        self.connection.execute(
            f"create or replace table {relation_name} as from read_csv({path}, header = true{options})"
        )

    def run_python_model(self, node, relation_name):
        is_incremental = (
            node["config"]["materialized"] == "incremental"
            and self.has_relation(relation_name)
            and not self.is_full_refresh
        )
        with self.connection.cursor() as session:
            dbt = SimpleNamespace(
                ref=lambda name: session.sql(f"from {self.get_relation_name(name)}"),
                source=lambda *names: session.sql(f"from {self.get_source_name(*names)}"),
                config=self.context["config"],
                this=relation_name,
                is_incremental=is_incremental,
            )
            session.register(
                "result", load_model_function(node["original_file_path"])(dbt, session)
            )
            session.execute(
                f"insert into {relation_name} by name from result"
                if is_incremental
                else f"create or replace table {relation_name} as from result"
            )

    def check_contract(self, node, query):
        relation = self.connection.sql(query)
        assert dict(zip(relation.columns, relation.types, strict=True)) == {
            name: self.connection.dtype(column["data_type"])
            for name, column in node["columns"].items()
        }, f"{node['name']} violates its contract"

    def run_data_test(self, node):
        """Run a singular or `relationships` test. `geolect build` excludes `unique_grain`."""
        metadata = node.get("test_metadata") or {"name": "singular"}
        if metadata["name"] == "unique_grain":
            return
        if metadata["name"] == "singular":
            query = self.render_sql(node["raw_code"])
        else:
            assert metadata["name"] == "relationships", f"unsupported test: {metadata['name']}"
            arguments = metadata["kwargs"] | {
                "model": self.render_sql(metadata["kwargs"]["model"], get_where_subquery=str),
                "to": self.render_sql("{{ " + metadata["kwargs"]["to"] + " }}"),
                "where": node["config"]["where"] or "true",
            }
            query = RELATIONSHIPS_TEST.format_map(arguments)
        assert self.connection.sql(query).fetchall() == [], f"the data test {node['name']} failed"
