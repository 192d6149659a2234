{# Each expression by itself, all in one query that needs no table. #}
{% macro _probe_expressions(one_by_one) %}
    {% set findings, texts = [], [] %}
    {% for capability, groups in fromyaml(tieout._expression_cases()).items() %}
        {% for name, group in groups.items() %}
            {% do print('  trying ' ~ target.type ~ '__tieout_' ~ name) if one_by_one %}
            {% for case in group.cases %}
                {% set arguments = [] %}
                {% for given in case[:-1] %}
                    {% do arguments.append(given if given is string or given is number else tieout._type(given[0])
                        if given | length == 1 else tieout._typed_literal(given[1], given[0])) %}
                {% endfor %}
                {% set sql = group.get('in', '@').replace('@', tieout['_' ~ name](*arguments) | string) %}
                {% set type = arguments[-1] if group.as == 'last' else tieout._type(group.as or 'text') %}
                {% do texts.append("case when " ~ sql ~ " then 'yes' else 'no' end" if type.name == 'boolean'
                    else tieout._as_text(tieout._cast(sql, type), type)) %}
                {% do findings.append({'capability': capability, 'case': name ~ ' of ' ~ case[:-1], 'wanted': case[-1],
                    'see': name ~ ' ' ~ group.see, 'found': tieout._texts_of(texts[-1:])[0][0] if one_by_one}) %}
            {% endfor %}
        {% endfor %}
    {% endfor %}
    {% for found in ([] if one_by_one else tieout._texts_of(texts)[0]) %}
        {% do findings[loop.index0].update(found=found) %}
    {% endfor %}
    {% set missing = tieout._history('tieout_no_such_table') %}
    {{ return(findings + [{'capability': 'Missing tables', 'case': 'looking for one', 'see': 'describe is_in_catalog',
        'wanted': [0, false], 'found': [tieout._describe(missing) | length, tieout._exists(missing)]}]) }}
{% endmacro %}


{# YAML, which dbt parses as one token. A case is the arguments and then the answer. An argument [type, text] is a
   value, and [type] a type. The expression stands at the @ of `in`. Its result has the type `as`, or that of its `last`
   argument. #}
{% macro _expression_cases() %}
Quoting:
  literal:
    cases:
    - ["it's ''", "it's ''"]
    - ['a\n\''b\\c\', 'a\n\''b\\c\']
    - ['${x} %s :y ?; -- /* "é😀"', '${x} %s :y ?; -- /* "é😀"']
    - ["\t\r\n\_ ", "\t\r\n\_ "]
    - ['', '']
  identifier: {in: "(select t.@ from (select 'x' as @) as t)", cases: [[Order, x], ['a "b" `c`.d\', x]]}
Regular expressions:
  matches:
    as: boolean
    cases:
    - [[text, ab], 'a|ab', 'yes']
    - [[text, ab], 'a|b', 'no']
    - [[text, "1\n"], '\d', 'no']
    - [[text, ١], '\d', 'no']
    - [[text, A], '[a-z]', 'no']
    - [[text, Ab], '(?:A|c)b{1,2}', 'yes']
    - [[text, '−\'], '\x{2212}\\', 'yes']
  replace_all:
    cases:
    - [[text, a1b22], '\d+', ab]
    - [[text, a-b c-d], '(\w)-(\w)', '\2\1', ba dc]
    - [[text, aaa], '^a', b, baa]
    - [[text, b], '(a)?(b)', '\1.\2', .b]
Casts:
  try_cast:
    as: last
    see: type_sql
    cases:
    - [[text, '9007199254740993'], [bigint], '9007199254740993']
    - [[text, '9223372036854775808'], [bigint], null]
    - [[text, '100.00'], ['decimal(4,2)'], null]
    - [[text, '2024-02-29'], [date], '2024-02-29']
    - [[text, '2026-02-29'], [date], null]
    - [[text, '2026-03-04 10:00:00.000001'], [timestamp], '2026-03-04 10:00:00.000001']
  max_precision: {in: 'cast(1 as decimal(@, 0))', cases: [['1']]}
Values as text:
  float_text:
    cases:
    - [[double, '5'], '5.0']
    - [[double, '0.30000000000000004'], '0.30000000000000004']
    - [[double, '15000000'], '15000000.0']
    - [[double, '1e-5'], 1e-05]
    - [[double, '-1.5e16'], '-1.5e+16']
    - [[double, NaN], nan]
    - [[double, -Infinity], -inf]
    - [[float, '0.1'], '0.1']
  decimal_text:
    cases:
    - [['decimal(2,2)', '-0.5'], ['decimal(2,2)'], '-0.50']
    - [['decimal(12,10)', '0.0000000002'], ['decimal(12,10)'], '0.0000000002']
  plain_text:
    cases:
    - [[timestamp, '2026-03-04 10:00:00.120'], [timestamp], '2026-03-04 10:00:00.12']
    - [[boolean, 'true'], [boolean], 'true']
  hex: {cases: [[[blob, Az], 417a]]}
  json_string: {cases: [[[text, "é\"\\\n"], '"é\"\\\n"'], [[text, null], null]]}
Text functions:
  split_part: {cases: [[[text, a.|b], '|', 2, b], [[text, a.b], ., 1, a], [[text, a], ., 2, '']]}
  word_run: {cases: [[[text, a b c d], 2, 2, b c], [[text, a b], 2, 3, b], [[text, a], 3, 1, '']]}
  lower_case: {cases: [[[text, ÄÉЖa], äéжa]]}
  joined_in_order:
    in: (select @ from (select 'b' as x union all select null union all select 'c' union all select 'a') as t)
    cases: [[x, ', ', 'a, b, c']]
Hashes:
  md5: {cases: [[[text, é], 66ddcd97cfdeabb2f6fb8a999b4bc76f]]}
  sha256: {cases: [[[text, é], 4a99557e4033c3539de2eb65472017cad5f9557f7a0625a09f1c3f6e2ba69c4c]]}
  from_hex: {cases: [[[text, fedcba987654321], '1147797409030816545'], [[text, 0a], '10']]}
Time arithmetic:
  utc_clock:
    as: timestamp
    cases: [[[timestamptz, '2026-03-29 03:30:00+02:00'], [timestamptz], '2026-03-29 01:30:00']]
  instant: {as: timestamptz, cases: [[[timestamp, '2026-03-29 02:30:00.5'], '2026-03-29 02:30:00.5+00']]}
  rezone:
    as: timestamp
    cases:
    - [[timestamp, '2026-07-01 00:30:00'], Europe/Berlin, UTC, '2026-06-30 22:30:00']
    - [[timestamp, '2026-01-01 00:00:00'], UTC, America/St_Johns, '2025-12-31 20:30:00']
  seconds:
    as: decimal(24,6)
    cases:
    - [[timestamp, '9999-01-01 00:00:00.000001'], [timestamp], '253370764800.000001']
    - [[timestamptz, '1970-01-01 00:59:59.5+01:00'], [timestamptz], '-0.500000']
    - [[date, '1970-01-02'], [date], '86400.000000']
  days_between: {cases: [[[date, '2024-03-01'], [date, '2024-02-28'], '-2']]}
Query shapes:
  joins:
    as: boolean
    cases:
    - [[text, null], [text, null], 'yes']
    - [[text, null], [text, ''], 'no']
    - [[double, NaN], [double, NaN], 'yes']
    - [[double, NaN], [double, null], 'no']
  unique_id:
    in: (select count(distinct x) from (select @ as x from (select 1 as y union all select 1) as t) as u)
    cases: [['2']]
  copied:
    in: (select sum(c * x) from (@) as t)
    cases: [[(select 3 as c union all select 1), c, x, '19']]
{% endmacro %}
