import { findPostgres, startPostgres } from './postgres-cluster.js'

export default async function setUp(project) {
  const given = process.env.TEST_DATABASE_URL
  // Unsynced for speed. The tests that crash a server start one of their own.
  const cluster = !given && findPostgres() ? await startPostgres({ fsync: 'off' }) : undefined
  const url = given || cluster?.url
  project.provide('postgresUrl', url ?? null)
  if (!url && process.env.CI)
    throw new Error('CI must not skip the PostgreSQL tests, and PostgreSQL was not found.')

  return async () => {
    await cluster?.destroy()
    if (url) return
    console.warn(
      'Skipped: every test on PostgreSQL. To run them, install it (on Debian: apt-get install postgresql) ' +
        'or set TEST_DATABASE_URL to a server on which the tests may create databases.',
    )
  }
}
