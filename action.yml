name: autobuild verify
description: Run autobuild's gates on a pull request, with no model, and write the job summary.
branding:
  icon: check-circle
  color: blue

inputs:
  base:
    description: The branch, or whole commit id, to compare with. By default, the pull request's base.
    default: ""
  task:
    description: A task's id or file, whose type and mode decide the gates.
    default: ""
  type:
    description: The kind of work, such as feature or bugfix, which decides the gates.
    default: ""
  fail-on-questions:
    description: Whether a question fails the job.
    default: "false"
  sandbox:
    description: Whether the project's commands run in the sandbox.
    default: "true"
  working-directory:
    description: The project's folder.
    default: .

outputs:
  outcome:
    description: passed, questioned, failed or error.
    value: ${{ steps.verify.outputs.outcome }}

runs:
  using: composite
  steps:
    - name: Prepare autobuild
      shell: bash
      env:
        INPUT_SANDBOX: ${{ inputs.sandbox }}
      run: bash "$GITHUB_ACTION_PATH/scripts/prepare-action.sh"
    - name: Verify
      id: verify
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        INPUT_BASE: ${{ inputs.base }}
        INPUT_TASK: ${{ inputs.task }}
        INPUT_TYPE: ${{ inputs.type }}
        INPUT_FAIL_ON_QUESTIONS: ${{ inputs.fail-on-questions }}
        INPUT_SANDBOX: ${{ inputs.sandbox }}
      run: node "$GITHUB_ACTION_PATH/dist/autobuild.cjs" action
