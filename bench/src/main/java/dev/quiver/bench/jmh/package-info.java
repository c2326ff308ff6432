/** Plain JMH. */
@NullMarked
package dev.quiver.bench.jmh;

import org.jspecify.annotations.NullMarked;
