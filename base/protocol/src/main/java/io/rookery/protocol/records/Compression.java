package io.rookery.protocol.records;

import java.util.zip.Deflater;

/** A codec, and how hard it tries. Levels mean what they do in Kafka's settings; snappy has none. */
public record Compression(Codec codec, int level) {
    static final int DEFAULT_LZ4_LEVEL = 9;
    private static final int DEFAULT_ZSTD_LEVEL = 3;

    /** At the codec's default level. */
    public static Compression of(Codec codec) {
        int level =
                switch (codec) {
                    case NONE, SNAPPY -> 0;
                    case GZIP -> Deflater.DEFAULT_COMPRESSION;
                    case LZ4 -> DEFAULT_LZ4_LEVEL;
                    case ZSTD -> DEFAULT_ZSTD_LEVEL;
                };
        return new Compression(codec, level);
    }
}
