import { Option } from 'commander'

/** A flag that can also be given as a variable: `--allow-networks` as `HOOKWELL_ALLOW_NETWORKS`. */
export function settingOption(flags: string, description: string): Option {
  const option = new Option(flags, description)
  return option.env(`HOOKWELL_${option.name().toUpperCase().replaceAll('-', '_')}`)
}

export const flagOf = (field: string) =>
  `--${field.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`
