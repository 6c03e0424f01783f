import { AstBuilder, compile, GherkinClassicTokenMatcher, Parser } from '@cucumber/gherkin';

/** One for each row of an outline. */
export interface Scenario {
  name: string;
  file: string;
  line: number;
  /** Its own, and those of its feature, rule and examples. */
  tags: string[];
}

/** Throws when the text is not Gherkin. */
export function scenariosIn(file: string, text: string): Scenario[] {
  let ids = 0;
  const newId = (): string => String(ids++);
  const document = new Parser(new AstBuilder(newId), new GherkinClassicTokenMatcher()).parse(
    text.replace(/^\uFEFF/, ''),
  );
  return compile(document, file, newId).map(({ name, tags, location }) => ({
    name,
    file,
    line: location?.line ?? 0,
    tags: tags.map((tag) => tag.name),
  }));
}
