"""Expressions from every family of template functions, for holding the worker to the real thing.

They name no particular home: each gets variables for things that the home under test has.
"""

MACROS = """
{% macro shout(entity_id) %}{{ states(entity_id) | upper }}!{% endmacro %}
{% macro macro_double(value, returns) %}{% do returns(value * 2) %}{% endmacro %}
"""

FAMILIES = {
    "states": [
        "states(sensor)",
        "states(sensor | upper)",
        "sensor | states",
        "states('sensor.no_such_thing')",
        "states(sensor, with_unit=True)",
        "states(sensor, rounded=True)",
        "states[sensor].state_with_unit",
        "states[light].name, states[light].domain, states[light].object_id",
        "states[light].last_changed, states[light].last_updated.tzinfo",
        "states[light].context.id",
        "states[light].attributes",
        "states[light]",
        "states.light | map(attribute='entity_id') | list",
        "states.light | selectattr('state', 'eq', 'on') | list | count",
        "states.light | count, states.no_such_domain | count",
        "states | map(attribute='entity_id') | list",
        "is_state(light, ['on', 'off']), light is is_state('on')",
        "state_attr(light, 'supported_color_modes')",
        "state_attr(light, 'supported_color_modes') | string",
        "state_attr(light, 'supported_features') | typeof",
        "state_attr(light, 'supported_features') | bitwise_and(4)",
        "is_state_attr(light, 'friendly_name', 'x'), has_value(sensor)",
        "state_translated(light), light | state_translated",
        "state_attr_translated(sensor, 'state_class')",
        "expand(group) | map(attribute='entity_id') | list",
        "closest(0, 0, 'zone.home').entity_id",
        "distance(52.37, 4.89, 48.86, 2.35) | round(3)",
    ],
    "areas": [
        "areas()",
        "area_id(light), area_name(light)",
        "area_entities(area_id(light))",
        "area_devices(area_name(light))",
        "areas() | map('area_entities') | list",
    ],
    "floors": [
        "floors(), floor_id(light), floor_name(light)",
        "floors() | map('floor_areas') | list",
        "floor_entities(floor_id(light))",
    ],
    "labels": [
        "labels() | map('label_name') | list, labels() | map('label_description') | list",
        "labels(light) | sort",
        "labels() | map('label_name') | map('label_id') | list",
        "labels() | map('label_entities') | list",
        "labels() | map('label_devices') | list, labels() | map('label_areas') | list",
    ],
    "devices": [
        "device_id(light), device_name(light), device_id(device_name(light))",
        "device_entities(device_id(light))",
        "device_attr(light, 'manufacturer'), device_attr(light, 'model')",
        "device_attr(light, 'identifiers'), device_attr(light, 'created_at')",
        "device_attr(light, 'nonsense'), is_device_attr(light, 'name', 'x')",
    ],
    "entities": ["entity_name(light), entity_name(sensor)", "is_hidden_entity(light)"],
    "config entries": [
        "config_entry_id(light)",
        "config_entry_attr(config_entry_id(light), 'title')",
        "config_entry_attr(config_entry_id(light), 'state')",
        "integration_entities(config_entry_attr(config_entry_id(light), 'title'))",
        "integration_entities('group')",
    ],
    "issues": ["issues()", "issues() | list | map('join', '/') | list", "issue('no', 'such')"],
    "time": [
        "now().tzinfo, utcnow().tzinfo, now().year",
        "today_at('07:30').hour, today_at().utcoffset()",
        "as_timestamp('2026-03-29 02:30:00')",
        "1774747800 | timestamp_local, 1774747800 | timestamp_utc",
        "1774747800 | timestamp_custom('%A %H:%M %Z')",
        "as_local(as_datetime('2026-07-01T10:00:00+00:00'))",
        "as_timedelta('P1DT2H') + timedelta(minutes=5)",
        "strptime('5.1.26', '%d.%m.%y') is datetime",
        "time_since(as_datetime('2001-01-01T00:00:00Z')), relative_time(now() - timedelta(days=3))",
        "time_until(now() + timedelta(hours=5, minutes=10))",
    ],
    "math": [
        "log(100, 10), sin(pi / 2), sqrt(16), atan2(1, 2), e, tau",
        "average([1, 2, 6]), median([1, 5, 9]), statistical_mode([1, 1, 2])",
        "clamp(15, 0, 10), wrap(370, 0, 360), remap(5, 0, 10, 0, 100)",
        "21.456 | round(1), '7' | multiply(2), 3 | add(4), max([1, 2])",
    ],
    "collections": [
        "flatten([1, [2, [3]]]), zip([1, 2], 'ab') | list",
        "union([1, 2], [2, 3]), intersect([1, 2], [2]), difference([1, 2], [2])",
        "shuffle([1, 2, 3, 4], seed=7), set([1]), tuple([1]) is tuple",
        "combine({'a': {'b': 1}}, {'a': {'c': 2}}, recursive=True)",
    ],
    "functional": [
        "iif(is_state(light, 'on'), 'yes', 'no'), [1, 2] | contains(2)",
        "['1', '2'] | map('apply', int) | list, typeof(1.5)",
    ],
    "type casts": ["float('1.5'), int('x', 3), bool('yes'), is_number('1e3')", "float('x')"],
    "strings": ["slugify('Café Räume'), 2 | ordinal, urlencode({'a': 'b c'})"],
    "regex": ["'a1b22' | regex_findall('\\\\d+'), 'abc' is match('a'), 'ab' | regex_replace('a')"],
    "serialization": [
        "{'b': 1, 'a': [None]} | to_json(sort_keys=True)",
        "'{\"a\": 1.5}' | from_json",
        "pack(258, '>H') | unpack('>H'), '4869' | from_hex",
    ],
    "base64": ["'Hi' | base64_encode, 'SGk=' | base64_decode"],
    "hashes": ["md5('a')[:8], sha1('a')[:8], sha256('a')[:8], sha512('a')[:8]"],
    "versions": ["version('2026.10.1') > '2026.9', version('1.2.3').minor"],
    "errors": [
        "1 / 0",
        "nothing.at_all",
        "states.light.__class__.x",
        "[].append(1)",
        "1 | no_such",
    ],
}
STATEMENTS = [
    "{% from 'parity.jinja' import shout %}{{ shout(light) }}",
    "{% import 'parity.jinja' as p %}{{ (p.macro_double | as_function)(21) }}",
    "{% set n = namespace(x=0) %}{% for i in range(9) %}{% if i > 3 %}{% break %}{% endif %}"
    "{% set n.x = n.x + i %}{% endfor %}{{ n.x }}",
    "{{ undefined_variable }}|{{ undefined_variable | default('fallback') }}",
]
TEMPLATES = [f"{{{{ {text} }}}}" for family in FAMILIES.values() for text in family] + STATEMENTS
FAILING = {"{{ float('x') }}", *(f"{{{{ {text} }}}}" for text in FAMILIES["errors"])}
