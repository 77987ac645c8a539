"""What any program needs: errors, locks, files, downloads, and running kernels."""
