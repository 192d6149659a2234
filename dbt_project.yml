name: tieout
version: 0.1.0
config-version: 2
require-dbt-version: ">=1.10.5"
profile: tieout_examples

clean-targets: [target]

flags:
  send_anonymous_usage_stats: false

# The shipped reconciliations are on only under this project's own profile, so that a project which
# installs the package gains no model. A var would not do: ours are invisible to that project.
models:
  tieout:
    orders:
      +enabled: "{{ (target.profile_name == 'tieout_examples') | as_bool }}"

sources:
  tieout:
    orders:
      +enabled: "{{ (target.profile_name == 'tieout_examples') | as_bool }}"
