<tileset tilewidth="16" tileheight="16">
 <tile id="0"><objectgroup><object x="8" y="8"><polygon points="0,0 8,0 4,8"/></object></objectgroup></tile>
</tileset>
