/** What is measured, one package each. This one lists the jobs of {@code compare} and {@code sweep}, and runs them. */
@NullMarked
package dev.quiver.bench.job;

import org.jspecify.annotations.NullMarked;
