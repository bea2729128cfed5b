/**
 * What tiering keeps in a bucket. {@link io.rookery.tiering.layout.PartitionFolder} has the keys. No object is ever
 * changed, and none names anything outside its partition's folder, so a folder can be copied as it is.
 *
 * <p><b>A restore</b> makes a new topic begin from the objects of an old one:
 *
 * <ol>
 *   <li>Create the topic with the settings of the old heads' {@link io.rookery.tiering.layout.TieredTopic}, but with
 *       {@code rookery.remote.restore=true} and no retention. With that setting, a partition that has no record serves
 *       nobody until a head appears in its folder. It must be there from the creation on.
 *   <li>For each partition, take {@code PublishedHeads.latest} of the old folder. Copy each object that {@code
 *       Manifest.forEach} shows to the same name in the new folder, which has the new cluster's and topic's ids.
 *   <li>Then publish {@code head.forRestore()} there. A partition without an old head needs {@code RemoteHead.empty}.
 *   <li>Once ListOffsets is answered for every partition, delete the setting and put the retention back.
 * </ol>
 *
 * <p>The leader finds the head by itself, and followers begin as wiped ones do. Nothing is written to the progress
 * store, and the old folder is only read.
 */
@NullMarked
package io.rookery.tiering.layout;

import org.jspecify.annotations.NullMarked;
