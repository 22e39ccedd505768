import { readFileSync } from 'node:fs'
import type { Command } from 'commander'
import { HookwellError } from '../errors.js'

/**
 * Gives each of a command's settings the content of the file that its `_FILE` variable names, which is how
 * Docker and Kubernetes hand over secrets. Call it before parsing, so that a flag still outranks the file.
 */
export function readSettingFiles(command: Command): void {
  for (const option of command.options) {
    const variable = option.envVar
    const path = variable && process.env[`${variable}_FILE`]?.trim()
    // An empty name for the database's file counts as an empty `db`, which is refused and not taken as unset.
    if (path === '' && variable === 'HOOKWELL_DB') command.setOptionValueWithSource('db', '', 'env')
    if (!path) continue
    if (process.env[variable]?.trim()) throw refusal(variable, `cannot be set together with ${variable}`)
    // The variable may be set and empty, and would then replace the file's value.
    delete process.env[variable]
    command.setOptionValueWithSource(option.attributeName(), readValue(variable, path), 'env')
  }
  for (const subcommand of command.commands) readSettingFiles(subcommand)
}

const refusal = (variable: string, problem: string) =>
  new HookwellError('invalid_config', `${variable}_FILE: ${problem}`)

/** Errors leave out the path, in case the secret itself was put in the variable. */
function readValue(variable: string, path: string): string {
  let value: string
  try {
    value = readFileSync(path, 'utf8').trim()
  } catch (error) {
    throw refusal(variable, `must name a readable file (${(error as NodeJS.ErrnoException).code})`)
  }
  if (value === '') throw refusal(variable, 'names an empty file')
  if (value.includes('\0'))
    throw refusal(variable, `must name a UTF-8 text file that holds the value of ${variable}`)
  return value
}
