import { Search } from "lucide-react";
import { type ComponentProps, type ReactNode, useId } from "react";

type Labelled = { label: string; hint?: ReactNode; optional?: boolean };
type Bound<T> = { value: T; onChange: (value: T) => void };
type Native<Tag extends "input" | "textarea"> = Omit<ComponentProps<Tag>, "value" | "onChange">;
type Ids = { id: string; "aria-describedby"?: string };

function Field({
  label,
  hint,
  optional,
  children,
}: Labelled & { children: (ids: Ids) => ReactNode }) {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>
        {label} {optional && <span className="optional">optional</span>}
      </label>
      {children({ id, "aria-describedby": hint ? `${id}-hint` : undefined })}
      {hint && <small id={`${id}-hint`}>{hint}</small>}
    </div>
  );
}

export function TextField(props: Labelled & Bound<string> & Native<"input">) {
  const { label, hint, optional, onChange, ...rest } = props;
  return (
    <Field {...{ label, hint, optional }}>
      {(ids) => (
        <input {...ids} autoComplete="off" {...rest} onChange={(e) => onChange(e.target.value)} />
      )}
    </Field>
  );
}

export function TextArea(props: Labelled & Bound<string> & Native<"textarea">) {
  const { label, hint, optional, onChange, ...rest } = props;
  return (
    <Field {...{ label, hint, optional }}>
      {(ids) => <textarea {...ids} rows={3} {...rest} onChange={(e) => onChange(e.target.value)} />}
    </Field>
  );
}

type Choices<T extends string> = Bound<T> & { options: readonly (readonly [T, string])[] };

export function Select<T extends string>(props: Labelled & Choices<T> & { required?: boolean }) {
  const { value, onChange, options, required, ...labelled } = props;
  return (
    <Field {...labelled}>
      {(ids) => (
        <select {...ids} {...{ value, required }} onChange={(e) => onChange(e.target.value as T)}>
          {options.map(([each, name]) => (
            <option key={each} value={each}>
              {name}
            </option>
          ))}
        </select>
      )}
    </Field>
  );
}

/** A few choices side by side: radio buttons underneath, so the arrow keys work. */
export function Segments<T extends string>(props: { label: string } & Choices<T>) {
  const name = useId();
  return (
    <div className="segments" role="radiogroup" aria-label={props.label}>
      {props.options.map(([each, text]) => (
        <label key={each}>
          <input
            type="radio"
            name={name}
            checked={each === props.value}
            onChange={() => props.onChange(each)}
          />
          {text}
        </label>
      ))}
    </div>
  );
}

type RadiosProps<T> = Bound<T> & {
  label: string;
  options: readonly (readonly [value: T, name: string, hint: string])[];
};

/** A few choices, each with a line that explains it. */
export function Radios<T extends string>({ label, options, value, onChange }: RadiosProps<T>) {
  const name = useId();
  return (
    <div className="radios" role="radiogroup" aria-label={label}>
      {options.map(([each, text, hint]) => (
        <label key={each} className="check">
          <input
            type="radio"
            name={name}
            aria-label={text}
            aria-describedby={`${name}-${each}`}
            checked={each === value}
            onChange={() => onChange(each)}
          />
          <span>
            {text}
            <small id={`${name}-${each}`}>{hint}</small>
          </span>
        </label>
      ))}
    </div>
  );
}

type CheckProps = Bound<boolean> & { label: ReactNode; hint?: ReactNode; disabled?: boolean };

export function Check({ label, hint, value, onChange, disabled }: CheckProps) {
  return (
    <label className="check">
      <input
        type="checkbox"
        checked={value}
        disabled={disabled}
        onChange={(event) => onChange(event.target.checked)}
      />
      <span>
        {label}
        {hint && <small>{hint}</small>}
      </span>
    </label>
  );
}

export function SearchBox({ label, value, onChange }: { label: string } & Bound<string>) {
  return (
    <div className="search-box">
      <Search />
      <input
        type="search"
        aria-label={label}
        placeholder={label}
        value={value}
        // In a dialog, Enter would send the form.
        onKeyDown={(event) => event.key === "Enter" && event.preventDefault()}
        onChange={(event) => onChange(event.target.value)}
      />
    </div>
  );
}
