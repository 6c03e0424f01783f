/** The hash of a large value, which steps pass in its place. */
export type BlobRef = string;

export interface Blobs {
  put(content: string): Promise<BlobRef>;
  get(ref: BlobRef): Promise<string>;
}
