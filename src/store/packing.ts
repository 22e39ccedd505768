import { asBuffer } from '../values/text.js'

/**
 * Rows with bodies, as one JSON text and one buffer, which cross to a thread or to PostgreSQL several
 * times faster than the rows would. In the JSON, each row's `body` is the length of its bytes.
 */
export interface Packed {
  rows: string
  bodies: Uint8Array
}

export function pack(rows: readonly { body: Uint8Array }[]): Packed {
  return {
    rows: JSON.stringify(rows.map((row) => ({ ...row, body: row.body.length }))),
    bodies: Buffer.concat(rows.map((row) => row.body)),
  }
}

/** Each body is copied out, or one slow attempt would keep all the others' bytes in memory. */
export function unpack<Row extends { body: Uint8Array }>(packed: Packed): Row[] {
  const rows = JSON.parse(packed.rows)
  const bodies = asBuffer(packed.bodies)
  let start = 0
  for (const row of rows) {
    const end = start + row.body
    row.body = Buffer.from(bodies.subarray(start, end))
    start = end
  }
  return rows
}
