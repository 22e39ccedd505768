import type { Query } from './connections.js'

/** Autovacuum comes once a minute at best, and a busy queue's dead rows slow its claims well before that. */
export async function vacuumQueue(query: Query): Promise<void> {
  const due = await query(`
    select from pg_stat_user_tables
    where relid = 'hookwell.queue'::regclass and n_dead_tup > 20000 + n_live_tup / 5`)
  if (due.length > 0) await query('vacuum (skip_locked) hookwell.queue')
}

/** No vacuum can remove rows that an older snapshot may still see. Other roles' sessions may be hidden. */
export async function oldestSnapshotMs(query: Query): Promise<number> {
  const [oldest] = await query<{ ms: number }>(`
    select coalesce(extract(epoch from clock_timestamp() - min(xact_start)) * 1000, 0)::bigint as ms
    from pg_stat_activity
    where datname = current_database() and backend_type = 'client backend' and pid <> pg_backend_pid()
      and (backend_xmin is not null or backend_xid is not null)`)
  return oldest?.ms ?? 0
}
