package io.rookery.tiering.layout;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.Stream;

/**
 * All that counts of a partition's remote data. Its leader writes it to the progress store, and then publishes it.
 *
 * @param sequence rises with each change of what counts. It is at least the wall time of that change, so it also rises
 *     after a loss of the progress store
 * @param leftovers the names of objects that the manifest lacks and that are to be deleted: those that have left it,
 *     and those whose upload has begun
 * @param isDiscarded whether tiering has been turned off, and the whole folder is to be deleted
 */
public record RemoteHead(
        long sequence,
        TieredTopic topic,
        RemoteRange range,
        Manifest manifest,
        List<String> leftovers,
        boolean isDiscarded) {

    public static RemoteHead empty(TieredTopic topic, long offset, int leaderEpoch) {
        return new RemoteHead(0, topic, RemoteRange.emptyAt(offset, leaderEpoch), Manifest.EMPTY, List.of(), false);
    }

    /** The head to publish in a new topic's folder, once that has a copy of each of the manifest's objects. */
    public RemoteHead forRestore() {
        return new RemoteHead(sequence, topic, range.asRestored(), manifest, List.of(), false);
    }

    public RemoteHead next(long wallMillis) {
        return new RemoteHead(Math.max(sequence + 1, wallMillis), topic, range, manifest, leftovers, isDiscarded);
    }

    public RemoteHead with(TieredTopic topic) {
        return new RemoteHead(sequence, topic, range, manifest, leftovers, isDiscarded);
    }

    public RemoteHead with(RemoteRange range) {
        return new RemoteHead(sequence, topic, range, manifest, leftovers, isDiscarded);
    }

    public RemoteHead with(Manifest manifest) {
        return new RemoteHead(sequence, topic, range, manifest, leftovers, isDiscarded);
    }

    public RemoteHead plusLeftovers(List<String> names) {
        List<String> more = Stream.concat(leftovers.stream(), names.stream()).toList();
        return new RemoteHead(sequence, topic, range, manifest, more, isDiscarded);
    }

    public RemoteHead minusLeftovers(List<String> names) {
        List<String> fewer =
                leftovers.stream().filter(name -> !names.contains(name)).toList();
        return new RemoteHead(sequence, topic, range, manifest, fewer, isDiscarded);
    }

    public RemoteHead discarded() {
        return new RemoteHead(sequence, topic, RemoteRange.emptyAt(0, -1), Manifest.EMPTY, List.of(), true);
    }

    public byte[] encode() {
        return ObjectFormat.HEAD.encode(out -> {
            out.writeLong(sequence);
            topic.write(out);
            out.writeLong(range.startOffset()).writeLong(range.endOffset()).writeInt(range.lastEpoch());
            out.writeLong(range.restoredEnd()).writeLong(range.gapEnd());
            ManifestNode.writeAll(out, manifest.root());
            ObjectFormat.writeList(out, leftovers, name -> ObjectFormat.writeText(out, name));
            out.writeBoolean(isDiscarded);
        });
    }

    /** The key only names it in a failure. */
    public static RemoteHead decode(String key, ByteBuffer stored) {
        return ObjectFormat.HEAD.decode(
                key,
                stored,
                in -> new RemoteHead(
                        in.readLong(),
                        TieredTopic.read(in),
                        new RemoteRange(in.readLong(), in.readLong(), in.readInt(), in.readLong(), in.readLong()),
                        new Manifest(ManifestNode.readAll(in)),
                        ObjectFormat.readList(in, () -> ObjectFormat.readText(in)),
                        in.readBoolean()));
    }
}
