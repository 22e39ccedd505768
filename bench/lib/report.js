export const shown = (value) => value.toLocaleString('en', { maximumSignificantDigits: 3 })

/** Each target is `{ ours, yardstick, atLeast }` or `{ ours, yardstick, atMost }`. */
export function compare({ targets = [] }, figures) {
  return targets.map((target) => {
    const ratio = figures[target.ours].median / figures[target.yardstick].median
    return {
      ...target,
      ratio,
      met: ratio >= (target.atLeast ?? 0) && ratio <= (target.atMost ?? Number.POSITIVE_INFINITY),
    }
  })
}

export function printCase({ title, unit }, figures, comparisons) {
  console.log(`\n${title} (${unit})`)
  for (const [label, { median, min, max }] of Object.entries(figures)) {
    console.log(`  ${label.padEnd(58)}${shown(median).padStart(8)}   ${shown(min)} to ${shown(max)}`)
  }
  for (const { ours, yardstick, atLeast, atMost, ratio, met } of comparisons) {
    const target = atLeast ? `at least ${atLeast}×` : `at most ${atMost}×`
    console.log(`  ${met ? 'met   ' : 'MISSED'} ${ratio.toFixed(2)}× (${target}): ${ours} / ${yardstick}`)
  }
}
