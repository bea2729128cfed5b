package io.rookery.registry;

/** A node as it was read. Zxids order all changes in ZooKeeper; the version counts this node's own. */
public record Znode(String path, String text, int version, long createdZxid, long modifiedZxid, Owner owner) {
    /** Whose session keeps the node alive, as the reader sees it. */
    public enum Owner {
        /** The node is persistent. */
        NONE,
        THIS_SESSION,
        /** A session that the reader gave up while out of reach, and that the server has yet to expire. */
        EARLIER_SESSION,
        OTHER_SESSION
    }
}
