/** Attributes are under `$`, text under `#text`, and child elements in a list under their name. */
export interface XmlElement {
  $?: Record<string, string | undefined>;
  [key: string]: unknown;
}

/** Undefined when the text is not whole XML, as when its writer was killed. */
export async function parseXml(text: string): Promise<XmlElement | undefined> {
  const { XMLParser } = await import('fast-xml-parser');
  const parser = new XMLParser({
    ignoreAttributes: false,
    attributesGroupName: '$',
    attributeNamePrefix: '',
    alwaysCreateTextNode: true,
    parseTagValue: false,
    htmlEntities: true,
    removeNSPrefix: true,
    isArray: (_name, _path, _isLeaf, isAttribute) => !isAttribute,
  });
  try {
    return parser.parse(text, true);
  } catch {
    return undefined;
  }
}

/** The elements at a path of names below this one. */
export function children(element: XmlElement, ...[name, ...rest]: string[]): XmlElement[] {
  if (name === undefined) return [element];
  const found = element[name];
  return Array.isArray(found) ? found.flatMap((child) => children(child, ...rest)) : [];
}

export function textOf(element: XmlElement): string {
  return String(element['#text'] ?? '');
}
