package io.rookery.registry;

/**
 * A node as it was read. Zxids order all changes in ZooKeeper; the version counts this node's own.
 *
 * @param childrenZxid of the last change that created or deleted a child, or else of the node's creation
 */
public record Znode(
        String path,
        String text,
        int version,
        long createdZxid,
        long modifiedZxid,
        Owner owner,
        int childCount,
        long childrenZxid) {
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
