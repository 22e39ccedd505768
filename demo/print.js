export const heading = (text) => console.log(`\n${text}\n${'='.repeat(text.length)}`)

export const paragraph = (text) => console.log(`\n${text}`)

const COLUMN_WIDTH = 22

export function row(...cells) {
  const padded = cells.map((cell) => `${cell}  `.padEnd(COLUMN_WIDTH))
  console.log(`  ${padded.join('').trimEnd()}`)
}

/** 90,000 ms is `1m 30s`. */
export function span(ms) {
  const seconds = Math.floor(ms / 1000)
  const parts = { h: Math.floor(seconds / 3600), m: Math.floor(seconds / 60) % 60, s: seconds % 60 }
  return Object.entries(parts)
    .filter(([, amount]) => amount > 0)
    .map(([unit, amount]) => amount + unit)
    .join(' ')
}

export const fateOf = ({ status, failedReason }) => (failedReason ? `${status} (${failedReason})` : status)
