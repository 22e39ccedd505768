/**
 * Format 2 looked up aliases only in Svix's API, so what
 * other doors stored under an alias went to a tenant that did not exist. It moves to the tenant that was meant.
 * Where the alias is also another tenant's own name, what is stored under it is that one's, and stays.
 */
export function tenantNames(prefix: string): string {
  const aliasesOf = (kind: string) => `${prefix}aliases as known where scope = '' and kind = '${kind}'
    and not exists (select 1 from ${prefix}tenants as tenant where tenant.owner = 'tenant:' || alias)
    and not exists (select 1 from ${prefix}aliases as other where other.owner = 'tenant:' || known.alias)`
  const move = (table: string, kind: string, more = '') => `
update ${prefix}${table} as moved set owner = (select known.owner from ${aliasesOf(kind)} and alias = substr(moved.owner, 8))${more}
where owner in (select 'tenant:' || alias from ${aliasesOf(kind)});`
  const unlessKeyIsTaken = `, key = case when exists (
  select 1 from ${prefix}events as first where first.key = moved.key and first.owner = (
    select known.owner from ${prefix}aliases as known where scope = '' and alias = substr(moved.owner, 8))) then null else key end`
  const moves = ['id', 'uid'].flatMap((kind) => [
    ...['api_keys', 'portal_tokens', 'audit', 'tasks'].map((table) => move(table, kind)),
    move('events', kind, unlessKeyIsTaken),
  ])
  return `${moves.join('\n')}\n`
}
