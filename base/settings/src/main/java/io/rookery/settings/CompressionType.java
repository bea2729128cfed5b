package io.rookery.settings;

/** How a topic stores its batches: as each producer sent them, or with one codec. */
public enum CompressionType {
    PRODUCER,
    UNCOMPRESSED,
    GZIP,
    SNAPPY,
    LZ4,
    ZSTD
}
