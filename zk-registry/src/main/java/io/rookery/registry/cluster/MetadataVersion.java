package io.rookery.registry.cluster;

/** A point in a cluster's history. A restore begins a new generation, in which zxids may start again. */
public record MetadataVersion(long generation, long zxid) {
    public boolean isAfter(MetadataVersion other) {
        return generation != other.generation ? generation > other.generation : zxid > other.zxid;
    }
}
