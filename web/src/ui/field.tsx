import { type ComponentProps, createContext, type ReactNode, use, useId } from 'react'

/** The field that the server named when it refused the form. */
export const FaultyField = createContext<string | undefined>(undefined)

/** A field's text without the spaces around it, or undefined if that leaves none. */
export const formText = (form: FormData, name: string) => String(form.get(name) ?? '').trim() || undefined

/** The entries of a field that takes several, with commas or line breaks between them. */
export const formList = (form: FormData, name: string) =>
  (formText(form, name) ?? '').split(/[,\n]/).flatMap((entry) => entry.trim() || [])

interface Labelled {
  label: string
  name: string
  hint?: ReactNode
}

function useControl({ label, name, hint }: Labelled) {
  const id = useId()
  const faulty = use(FaultyField)?.split('.')[0] === name
  const control = { id, name, 'aria-invalid': faulty, 'aria-describedby': hint ? `${id}-hint` : undefined }
  const wrap = (input: ReactNode) => (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {input}
      {hint && <small id={`${id}-hint`}>{hint}</small>}
    </div>
  )
  return { control, wrap }
}

export function Field({ label, name, hint, ...rest }: Labelled & ComponentProps<'input'>) {
  const { control, wrap } = useControl({ label, name, hint })
  return wrap(<input autoComplete="off" spellCheck={false} {...control} {...rest} />)
}

export function LinesField({ label, name, hint, ...rest }: Labelled & ComponentProps<'textarea'>) {
  const { control, wrap } = useControl({ label, name, hint })
  return wrap(<textarea rows={2} autoComplete="off" spellCheck={false} {...control} {...rest} />)
}

type SelectProps = Labelled & ComponentProps<'select'> & { options: [value: string, label: string][] }

export function SelectField({ label, name, hint, options, ...rest }: SelectProps) {
  const { control, wrap } = useControl({ label, name, hint })
  return wrap(
    <select {...control} {...rest}>
      {options.map(([value, text]) => (
        <option key={value} value={value}>
          {text}
        </option>
      ))}
    </select>,
  )
}

export function Choice({ label, hint, ...rest }: Labelled & ComponentProps<'input'>) {
  return (
    <label className="choice">
      <input type="checkbox" {...rest} />
      <span>
        {label}
        {hint && <small>{hint}</small>}
      </span>
    </label>
  )
}
