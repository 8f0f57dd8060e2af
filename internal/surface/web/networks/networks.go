// Package networks holds the pages of communities: finding, joining and running them.
package networks
