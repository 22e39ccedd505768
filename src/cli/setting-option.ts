import { Option } from 'commander'
import { HookwellError } from '../errors.js'

/** A flag that can also be given as a variable: `--allow-networks` as `HOOKWELL_ALLOW_NETWORKS`. */
export function settingOption(flags: string, description: string): Option {
  const option = new Option(flags, description)
  return option.env(`HOOKWELL_${option.name().toUpperCase().replaceAll('-', '_')}`)
}

const flagOf = (field: string) => `--${field.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`

/** Both ways to give a setting, as in `--api-key (HOOKWELL_API_KEY)`. */
export const namesOf = (field: string) => `${flagOf(field)} (${settingOption(flagOf(field), '').envVar})`

/** `docker --env-file` and Windows' `set` keep quotes, which would become part of a key or a file's name. */
export function refuseQuoted(settings: Record<string, unknown>): void {
  for (const [field, value] of Object.entries(settings)) {
    if (/^["'“‘].*["'”’]$/s.test(String(value).trim()))
      throw new HookwellError('invalid_config', `${namesOf(field)}: has quotes around it; remove them`)
  }
}
