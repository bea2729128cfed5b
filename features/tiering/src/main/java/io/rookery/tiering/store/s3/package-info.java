/** An object store in an S3 bucket. No other package knows Amazon's client, so it is loaded only if it is used. */
@NullMarked
package io.rookery.tiering.store.s3;

import org.jspecify.annotations.NullMarked;
