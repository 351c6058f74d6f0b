# As .github/workflows/memory.yml, this holds each pull request to the rules and to the branch that it would join.
name: Memory
on: pull_request
permissions:
  contents: read
jobs:
  memory:
    runs-on: ubuntu-latest
    # A variable of the repository, which names an image with your compiler and memq's Debian package.
    container: ${{ vars.MEMQ_IMAGE }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/checkout@v5
        with:
          ref: ${{ github.event.pull_request.base.sha }}
          path: base
      - name: Profile the base and the change
        run: |
          for folder in base .; do
            (cd "$folder" && cc -g orders.c -o orders && memq run -q -o orders.memq -- ./orders)
          done
      - name: Summarise
        run: memq report orders.memq --baseline=base/orders.memq --format=markdown >>"$GITHUB_STEP_SUMMARY"
      - name: Check
        run: memq check orders.memq --baseline=base/orders.memq --annotate=github no_leaks no_site_growth
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: profiles
          path: "**/orders.memq"
