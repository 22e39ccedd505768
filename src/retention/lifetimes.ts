import { DEFAULT_LIFETIMES } from '../config/settings.js'
import type { Context } from '../context.js'

// The settings that delete data are kept in the database, so that a process that leaves one at its default
// cannot delete what another was told to keep.

export type Lifetime = keyof typeof DEFAULT_LIFETIMES
export const LIFETIMES = Object.keys(DEFAULT_LIFETIMES) as Lifetime[]

/** In milliseconds. It is never shorter than this process's own setting, even if that has not been renewed. */
export async function lifetimeInForce({ store, settings }: Context, name: Lifetime): Promise<number> {
  return Math.max(await store.storedLifetime(name, DEFAULT_LIFETIMES[name]), settings[name] ?? 0)
}
