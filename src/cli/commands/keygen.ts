import { Command } from 'commander'
import { generateKey } from '../../config/key-file.js'

export const keygenCommand = new Command('keygen')
  .description('print a random key, for --api-key, --encryption-key and the like')
  .action(() => console.log(generateKey()))
