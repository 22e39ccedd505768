import { FORMAT } from '../migration.js'
import type { PublishSettings } from '../open.js'
import type { RunStatement } from './single-statement.js'

const READ = `select value from hookwell.meta where key = 'publish_settings'`

// Merged in the database, so that two processes that start together each keep what the other gave.
const MERGE = `
  insert into hookwell.meta (key, value)
  select 'publish_settings', jsonb_strip_nulls($1::jsonb)::text from hookwell.begin_write(${FORMAT}, '5s')
  on conflict (key) do update set value = jsonb_strip_nulls(hookwell.meta.value::jsonb || $1::jsonb)::text`

/** Stores the settings that were given, removes those that are null, and leaves the rest as they are. */
export async function storePublishSettings(run: RunStatement, given: PublishSettings): Promise<void> {
  const changes = Object.entries(given).filter(([, value]) => value !== undefined)
  if (changes.length === 0) return
  await run(10_000, async (query) => {
    const [row] = await query<{ value: string }>(READ)
    const stored = JSON.parse(row?.value ?? '{}')
    if (changes.some(([name, value]) => (stored[name] ?? null) !== value))
      await query(MERGE, [JSON.stringify(given)])
  })
}
