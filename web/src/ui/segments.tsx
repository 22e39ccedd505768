interface SegmentsProps {
  label: string
  options: [value: string, label: string][]
  value: string
  onChange(value: string): void
}

export function Segments({ label, options, value, onChange }: SegmentsProps) {
  return (
    <fieldset className="segments" aria-label={label}>
      {options.map(([option, text]) => (
        <button key={option} type="button" aria-pressed={option === value} onClick={() => onChange(option)}>
          {text}
        </button>
      ))}
    </fieldset>
  )
}
