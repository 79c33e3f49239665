# The deployments of `heedbench serve`, on a work pool. Its workers need heedbench installed, the endpoints'
# keys in their environment, and the configuration at the absolute path that HEEDBENCH_CONFIG names here:
#
#   prefect work-pool create heedbench --type process
#   HEEDBENCH_CONFIG=$PWD/heedbench.toml prefect --no-prompt deploy --all
#   prefect worker start --pool heedbench
name: heedbench

deployments:
  - name: on-demand
    entrypoint: heedbench.flows.evaluate
    work_pool: &pool { name: heedbench }
    concurrency_limit: 1
    parameters:
      config: &config "{{ $HEEDBENCH_CONFIG }}"

  - name: weekly
    entrypoint: heedbench.flows.evaluate
    work_pool: *pool
    concurrency_limit: 1
    schedules:
      - cron: "0 6 * * 1"
    parameters:
      config: *config
      models: [llama]
      suites: [hierarchy, chats]
      budget: 20

  - name: lab
    entrypoint: heedbench.flows.watch
    work_pool: *pool
    concurrency_limit: { limit: 1, collision_strategy: CANCEL_NEW }
    schedules:
      - interval: 600
    parameters:
      config: *config
      release: lab

  - name: on-release
    entrypoint: heedbench.flows.evaluate_release
    work_pool: *pool
    concurrency_limit: 1
    parameters:
      config: *config
    triggers:
      - type: event
        expect: [heedbench.model.released]
        parameters:
          payload:
            __prefect_kind: json
            value:
              __prefect_kind: jinja
              template: "{{ event.payload | tojson }}"
